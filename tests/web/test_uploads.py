from django.core.files.uploadedfile import SimpleUploadedFile

from tabular.models import Upload


def test_an_upload_is_previewed_and_handed_to_the_page_that_asked(client):
    file = SimpleUploadedFile("shops.csv", b"code,name\n007,Elm Bakery\n")
    preview = client.post("/tables/upload/?next=/projects/new/%3Fkb%3D3", {"file": file}).url
    assert "Elm Bakery" in client.get(preview).text
    upload = Upload.objects.get()
    assert client.post(preview).url == f"/projects/new/?kb=3&table={upload.pk}"
    assert upload.table().rows() == [("007", "Elm Bakery")]
    assert "shops.csv" in client.get("/tables/").text
